"""Runs the kernels of `saphir.jit(device="cuda")` and `saphir.kernel`, through NVIDIA's driver.

driver.py     the driver's functions, and the one device that we use
memory.py     a device's memory, as arrays that NumPy describes but must never read
exchange.py   arrays of other libraries, and ours for them: DLPack and the CUDA array interface
session.py    one call: copies NumPy's arrays in and out
calls.py      what compiled code asks for while it runs
"""
