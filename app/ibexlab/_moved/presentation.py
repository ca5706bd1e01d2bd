from ibexlab.base.presentation import *
