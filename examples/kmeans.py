"""Clusters a million rows of 64 by Lloyd's k-means, on the best device. An iteration reads back one number."""

import argparse
import time

import devmat as dm


def scores_of(x: dm.Tensor, centers: dm.Tensor) -> dm.Tensor:
    """Each row's squared distance from each center, less the row's own squared norm."""
    return dm.linear(x, -2 * centers, (centers * centers).sum(axis=1))


def lloyd(x: dm.Tensor, centers: dm.Tensor, max_iterations: int) -> tuple[dm.Tensor, dm.Tensor, int]:
    """The centers, each row's label and the number of iterations. It stops once no label changes."""
    k = len(centers)
    mean = x.mean(axis=0)
    x, centers = x - mean, centers - mean  # so that the scores lose no digits
    squared_norms = dm.norm(x, axis=1) ** 2
    one = dm.ones((), dtype=dm.int64, device=x.device)
    previous = dm.full(len(x), -1, device=x.device)
    iterations = 0
    while True:
        scores = scores_of(x, centers)
        labels = scores.argmin(axis=1)
        if iterations == max_iterations:
            break
        iterations += 1
        sums, counts = dm.zeros_like(centers), dm.zeros(k, dtype=dm.int64, device=x.device)
        sums.add_rows(labels, x)
        counts.add_rows(labels, one)

        # As in scikit-learn, each empty cluster takes one of the rows that are furthest from their centers.
        taken = (counts == 0).astype(dm.int64)
        _, furthest = dm.top_k(scores.min(axis=1) + squared_norms, k)
        chosen = furthest[taken.cumsum() - 1]
        moved = x[chosen] * taken.astype(x.dtype)[:, None]
        sums.add_rows(labels[chosen], -moved)
        counts.add_rows(labels[chosen], -taken)
        centers = (sums + moved) / (counts + taken).clip(1).astype(x.dtype)[:, None]

        if (labels != previous).sum().item() == 0:  # the only read-back
            break
        previous = labels
    return centers + mean, labels, iterations


def blobs(rows: int, columns: int, k: int, device: dm.Device) -> dm.Tensor:
    """Rows around k random points."""
    points = dm.randn(k, columns, seed=1, device=device)
    return points[dm.arange(rows, device=device) % k] + dm.randn(rows, columns, seed=2, device=device)


def compare_with_scikit_learn(x: dm.Tensor, start: dm.Tensor, centers: dm.Tensor, labels: dm.Tensor, most: int) -> None:
    from sklearn.cluster import KMeans

    rows = x.numpy()
    began = time.perf_counter()
    theirs = KMeans(len(start), init=start.numpy(), n_init=1, max_iter=most, tol=0, algorithm="lloyd").fit(rows)
    print(f"scikit-learn: {theirs.n_iter_} iterations in {time.perf_counter() - began:.2f} s")
    print(f"  {(theirs.labels_ != labels.numpy()).sum()} labels differ")
    print(f"  the centers differ by at most {abs(theirs.cluster_centers_ - centers.numpy()).max():.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=64)
    parser.add_argument("--clusters", type=int, default=16)
    parser.add_argument("--iterations", type=int, default=20, help="at most")
    parser.add_argument("--compare", action="store_true", help="run scikit-learn from the same start")
    options = parser.parse_args()
    if not 0 < options.clusters <= options.rows or options.iterations < 1:
        parser.error("there must be from 1 to --rows clusters, and at least one iteration")

    device = dm.best_device()
    x = blobs(options.rows, options.columns, options.clusters, device)
    start = x[dm.rand(options.rows, seed=3, device=device).top_k(options.clusters)[1]]
    began = time.perf_counter()
    centers, labels, iterations = lloyd(x, start, options.iterations)
    device.synchronize()
    print(f"devmat on {device}: {iterations} iterations in {time.perf_counter() - began:.2f} s")
    if options.compare:
        compare_with_scikit_learn(x, start, centers, labels, options.iterations)


if __name__ == "__main__":
    main()
