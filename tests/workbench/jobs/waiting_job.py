"""A job whose second query stands still twice, each time until a file of that name appears."""

WAITING_JOB = """\
import os, time, {engine} as pl
def until(name):
    def wait(frame):
        while not os.path.exists(name):
            time.sleep(0.02)
        return frame
    return wait
numbers = pl.LazyFrame({{"n": range(5_000)}})
numbers.select(pl.col("n").sum()).collect()
for line in range(12):
    print("line", line)
print("half a ", end="", flush=True)
sorted_numbers = numbers.map_batches(until("first"), streamable=True).sort("n", descending=True)
sorted_numbers.map_batches(until("second"), streamable=True).collect()
print("line")
numbers.filter(pl.col("n") < 7).collect()
"""
