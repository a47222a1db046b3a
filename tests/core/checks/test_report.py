from h2auth_core.checks import report
from h2auth_core.protocol.messages import VOCABULARY, Offer


def test_what_the_witnesses_said_survives_a_file(tmp_path):
    said = report.Report(-20, -21, airframe=report.Testimony.DISAGREES)
    said.save(tmp_path / "report.json")

    assert report.Report.load(tmp_path / "report.json") == said


def test_a_peers_own_words_never_pass_for_a_testimony():
    sent = Offer(b"", report.Report(-20, -21, ground_track="{{ 1 }}", airframe="agrees"))
    got = VOCABULARY.take(bytearray(VOCABULARY.encode(sent))).report

    assert got.ground_track is report.Testimony.CANNOT_TELL
    assert got.airframe is report.Testimony.AGREES
