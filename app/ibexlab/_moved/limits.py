from ibexlab.base.limits import *
