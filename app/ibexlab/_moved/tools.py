from ibexlab.base.tools import *
