"""Run a C function on a Dask cluster. It travels as source, and each worker compiles it."""

from distributed import Client, LocalCluster

import saphir

SOURCE = """
int count_primes(int start, int end) {
    int count = 0;
    for (int n = start < 2 ? 2 : start; n < end; n++) {
        int divisor = 2;
        while (divisor * divisor <= n && n % divisor) divisor++;
        count += divisor * divisor > n;
    }
    return count;
}
"""

if __name__ == "__main__":
    lib = saphir.compile_c(SOURCE, release_gil=True)
    cuts = range(0, 100_001, 10_000)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, processes=True, **local) as cluster, Client(cluster) as client:
        counts = client.gather(client.map(lib.count_primes, cuts[:-1], cuts[1:]))
    print(f"{sum(counts)} primes below {cuts[-1]}")
