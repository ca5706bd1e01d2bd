from ibexlab.api import *
