from ibexlab.base.paths import *
