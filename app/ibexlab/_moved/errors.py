from ibexlab.base.errors import *
