import gc

from scrubgym.core.garbage import collecting_less_often


def test_blocks_that_overlap_leave_the_thresholds_as_they_were():
    before, first, second = gc.get_threshold(), collecting_less_often(), collecting_less_often()
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold() > before
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == before


def test_a_collector_that_is_switched_off_stays_off():
    before = gc.get_threshold()
    gc.set_threshold(0)
    try:
        with collecting_less_often():
            assert gc.get_threshold()[0] == 0
    finally:
        gc.set_threshold(*before)
