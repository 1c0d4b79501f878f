def test_only_the_kafka_commands_list_the_kafka_options(webgloss):
    assert "--kafka-config" in webgloss("topics", "--help").stdout
    for command in (["ingest"], ["mine", "rank"]):
        shown = " ".join(webgloss(*command, "--help").stdout.split())
        assert "--kafka-config" not in shown
        assert "`webgloss topics --help`" in shown
    assert "need a broker" in webgloss.error("ingest", ".", "--partitions", 2)
