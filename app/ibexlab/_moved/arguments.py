from ibexlab.base.arguments import *
