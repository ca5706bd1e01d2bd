from ibexlab.base.progress_text import *
from ibexlab.base.progress_text import StepDescriber as Narrator
