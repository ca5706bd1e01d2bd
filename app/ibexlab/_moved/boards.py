from ibexlab.targets.loading import *
