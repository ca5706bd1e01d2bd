from ibexlab.base.installation import *
