from ibexlab.base.threads import *
