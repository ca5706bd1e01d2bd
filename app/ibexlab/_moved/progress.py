from ibexlab.base.progress import *
