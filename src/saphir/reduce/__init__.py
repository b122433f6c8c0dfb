"""From a program that saphir gets wrong to the step at fault, and to a small test.

`trials` compiles and runs a program in a child process. `faults` says what is wrong, and bisects
the optimizer's fuel. `shrink_ir` and `shrink_c` cut a program down while the fault remains.
"""
