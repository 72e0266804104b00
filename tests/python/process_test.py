"""Threads, signals, pickles, and whole programs."""
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import pytest

import loadline


def run_program(text: str) -> str:
    ran = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, timeout=300)
    assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout
    return ran.stdout


def test_two_threads_are_inside_the_library_at_once(tmp_path: Path) -> None:
    pipes = [tmp_path / "first.edges", tmp_path / "second.edges"]
    for pipe in pipes:
        os.mkfifo(pipe)
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(loadline.topology, pipe, time_limit=60) for pipe in pipes]
        # Each `open` returns only once a call is reading that pipe.
        with pipes[0].open("w") as first, pipes[1].open("w") as second:
            first.write("0 1\n")
            second.write("0 1\n1 2\n")
    assert [call.result().routers for call in calls] == [2, 3]


@pytest.mark.parametrize("handler, work, printed", [
    ("signal.default_int_handler", "endless()", "interrupted"),
    ("signal.default_int_handler", "with ThreadPoolExecutor() as pool: pool.submit(endless).result()", "interrupted"),
    ("lambda *_: None", "print(endless().outcome)", "stopped"),
])
def test_ctrl_c_ends_the_work(tmp_path: Path, handler: str, work: str, printed: str) -> None:
    os.mkfifo(tmp_path / "ring.edges")
    program = f"""if True:
        import loadline, signal, time
        from concurrent.futures import ThreadPoolExecutor
        signal.signal(signal.SIGINT, {handler})
        endless = lambda: loadline.simulate({str(tmp_path / "ring.edges")!r}, load=0.1, cycles=10**9)
        try:
            {work}
        except KeyboardInterrupt:
            print("interrupted")
        before = time.process_time()
        time.sleep(0.2)
        print(time.process_time() - before < 0.02, loadline.throughput("torus:5").outcome)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}) as process:  # Its threads spin.
        try:
            (tmp_path / "ring.edges").write_text("".join(f"{at} {(at + 1) % 12}\n" for at in range(12)))
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == f"{printed}\nTrue done\n"
        finally:
            process.kill()


@pytest.mark.skipif(shutil.which("mpirun") is None, reason="needs Open MPI")
def test_one_program_runs_two_studies_under_mpirun(tmp_path: Path) -> None:
    (tmp_path / "s.toml").write_text("topology = 'torus:{4..9}'\nrouting = 'min'\n")
    program = f"import loadline\nfor out in 'ab': loadline.study('{tmp_path}/s.toml', out='{tmp_path}/' + out)"
    ran = subprocess.run(["mpirun", "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml", "ob1", "-n", "2",
                          sys.executable, "-c", program], capture_output=True, text=True, timeout=300,
                         env={**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"})
    if "built without MPI" in ran.stderr:
        pytest.skip("built without MPI")
    assert ran.returncode == 0, ran.stderr
    assert [(tmp_path / out / "results.csv").read_text().count(",ok,") for out in "ab"] == [6, 6]


def test_a_time_limit_gives_a_result() -> None:
    assert loadline.simulate("torus:8x8", load=0.1, cycles=10**9, time_limit=0.05).outcome == "stopped"


def test_python_may_end_while_a_daemon_thread_works() -> None:
    run_program("""if True:
        import loadline, threading, time
        threading.Thread(target=lambda: loadline.simulate("torus:8x8", load=0.1, cycles=10**9), daemon=True).start()
        time.sleep(0.2)""")


def test_results_and_errors_cross_between_processes() -> None:
    assert run_program("""if True:
        import loadline, multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # Python warns of any fork beside threads.
        here = loadline.throughput("slimfly:q=5")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(loadline.throughput, ["slimfly:q=5"]) == here)
            try:
                pool.apply(loadline.throughput, ["torus:x"])
            except loadline.InputError:
                print("refused")""") == "True\nrefused\n"


@pytest.mark.parametrize("topology", ["torus:4x4,fail-links=0.1", "dragonfly:p=1,a=2,h=1", "fattree:k=2,n=2",
                                      "topologies/samples/fabric.ibnetdiscover", nx.grid_2d_graph(2, 3)])
def test_a_pickle_keeps_everything(topology: str) -> None:
    result = loadline.throughput(topology, traffic="permutation", routing="min")
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert (copy, str(copy), copy.outcome) == (result, str(result), "done")
    assert pickle.loads(pickle.dumps(result.classes)).to_pandas().equals(result.classes.to_pandas())
    assert list(copy.to_networkx().edges(data=True)) == list(result.to_networkx().edges(data=True))
    assert loadline.throughput(copy.network, traffic=copy.demand, routing="min").loads == pytest.approx(result.loads)


def test_numpy_is_all_that_it_needs() -> None:
    run_program("""if True:
        import sys
        sys.modules.update(dict.fromkeys(["networkx", "scipy", "pandas", "matplotlib"]))
        import loadline
        assert loadline.throughput("mesh:2", traffic=[[0, 1], [1, 0]], routing="min").loads.sum() == 2""")


def test_the_worked_example_gains(tmp_path: Path) -> None:
    printed = subprocess.check_output([sys.executable, "docs/examples/rewire.py", tmp_path / "gain.svg"], text=True)
    before, after = map(float, re.findall(r"\d\.\d+", printed))
    # Two cuts of three cables halve the ring, and 40 terminals send half of their traffic across.
    assert before <= 6 / 20 and after > 1.3 * before
    assert "<svg" in (tmp_path / "gain.svg").read_text()


def test_the_manual_runs() -> None:
    run_program("""if True:
        import doctest, loadline
        for failed, tried in doctest.testfile("docs/python.md", module_relative=False), doctest.testmod(loadline):
            assert tried > 0 == failed""")
