from ibexlab.base.files import *
