# Otter opens this file for `grader.check`. The checks themselves are in ../test_public.py.
import autograder.student.adapter

OK_FORMAT = False
