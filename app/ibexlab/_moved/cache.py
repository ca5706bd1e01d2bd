from ibexlab.base.cache import *
