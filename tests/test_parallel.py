import os
import socket
import threading
import time
from functools import partial

import distributed
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import equidag as ed
from equidag import progress
from equidag.cli import main
from equidag.errors import Cancelled, InputError
from equidag.parallel import cluster, parallel_map, thread_map
from equidag.search.neighbourhoods import selections
from equidag.simulate.generators import dense
from equidag.simulate.scale_free import unit_erdos_renyi


@pytest.fixture(scope="module")
def workers():
    """Two worker processes on loopback. Dask must not look for a route to any other host."""
    route_to = distributed.utils._get_ip

    def loopback_only(host, *rest, **named):
        assert host == "127.0.0.1"
        return route_to(host, *rest, **named)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distributed.utils, "_get_ip", loopback_only)
        with distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as local:
            yield local


def test_results_keep_their_order_and_nested_maps_work():
    assert parallel_map(lambda i: thread_map(lambda j: i * j, [1, 2]), range(3)) == [[0, 0], [1, 2], [2, 4]]


def test_a_cluster_gives_the_same_selections_and_reports_progress(workers):
    matrix = unit_erdos_renyi(400, 0.005, 0).sample(100, 0).corr().to_numpy().copy()
    local = selections(matrix, 100)
    with cluster(workers.scheduler_address), progress.watched_by(progress.Monitor()) as monitor:
        assert np.array_equal(selections(matrix, 100), local)
        assert monitor.fraction == 1
        assert os.getpid() not in parallel_map(lambda _: os.getpid(), range(4))
        assert set(thread_map(lambda _: os.getpid(), range(4))) == {os.getpid()}
        assert parallel_map(lambda item: item, [(len, "ab"), ["x"]]) == [(len, "ab"), ["x"]]


def test_resamples_and_simulations_are_the_same_on_a_cluster(workers):
    table = dense(6, 3, 0).sample(300, 0)

    def results():
        stable = ed.stability(table, "X2", "X6", runs=25, c=2)
        trials = ed.run_simulation(ed.Simulation("dense", ns=(200,), methods=("pc", "epc"), trials=3))
        return stable.edges, stable.roles, ed.select_delta(table, subsamples=25).curve, trials.recall

    local = results()
    with cluster(workers.scheduler_address):
        assert all(theirs.equals(ours) for theirs, ours in zip(results(), local, strict=True))


def test_the_command_line_takes_a_cluster(workers, tmp_path, capsys):
    unit_erdos_renyi(300, 0.005, 0).sample(100, 0).to_csv(tmp_path / "genes.csv", index=False)
    command = ["discover", str(tmp_path / "genes.csv"), "--search", "penpc"]
    assert main(command) == 0
    local, done = capsys.readouterr().out, workers.scheduler.n_tasks
    assert main([*command, "--cluster", workers.scheduler_address]) == 0
    assert capsys.readouterr().out == local
    assert workers.scheduler.n_tasks > done


def test_shared_arguments_are_sent_once(workers):
    sent = []

    class Shared:
        def __reduce__(self):
            sent.append(1)
            return int, (7,)

    with cluster(workers.scheduler_address):
        assert parallel_map(partial(lambda a, b: a + b, Shared()), range(20)) == list(range(7, 27))
    assert len(sent) == 1


def test_a_refusal_on_a_worker_reaches_the_caller(workers):
    def refuse(_):
        raise InputError("too few rows")

    with cluster(workers.scheduler_address), pytest.raises(InputError, match="too few rows"):
        parallel_map(refuse, range(3))


def test_cancelling_drops_the_waiting_tasks(workers, tmp_path):
    def slow(item):
        (tmp_path / str(item)).touch()
        time.sleep(0.2)

    def cancel_once_started(monitor):
        while not any(tmp_path.iterdir()):
            time.sleep(0.02)
        monitor.cancel()

    with cluster(workers.scheduler_address), progress.watched_by(progress.Monitor()) as monitor:
        threading.Thread(target=cancel_once_started, args=(monitor,), daemon=True).start()
        with pytest.raises(Cancelled):
            parallel_map(slow, range(300))
        while workers.scheduler.tasks:
            time.sleep(0.02)
    assert 0 < len(list(tmp_path.iterdir())) < 150


@pytest.mark.parametrize("fatal", [0, 12], ids=["at the start", "midway"])
def test_a_killed_worker_is_survived(workers, tmp_path, fatal):
    def draw(seed, mark=None):
        if mark and seed == fatal and not mark.exists():
            mark.touch()
            os._exit(1)
        time.sleep(0.02)
        return np.random.default_rng(seed).random()

    with cluster(workers.scheduler_address):
        drawn = parallel_map(partial(draw, mark=tmp_path / "killed"), range(24))
    assert (tmp_path / "killed").exists()
    assert drawn == parallel_map(draw, range(24))


def test_an_address_where_nothing_answers_is_refused():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"), cluster(address, timeout=0.3):
            pass


def test_tasks_have_one_blas_thread_and_the_caller_keeps_its_own():
    def blas_threads(_=None):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before = blas_threads()
    assert set().union(*thread_map(blas_threads, [1, 2])) <= {1}
    assert blas_threads() == before
