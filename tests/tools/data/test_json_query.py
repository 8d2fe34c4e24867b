import json

import pytest

DATA = {"items": [{"name": "Café", "price": 3}, {"name": "Tea", "price": 7}]}


@pytest.mark.parametrize("query", ["items[?price > `5`].name", "$.items[1:].name", ".items[1:].name"])
async def test_text(harness, query):
    assert await harness.output("json_query", query=query, json=json.dumps(DATA)) == {"result": ["Tea"]}
    assert await harness.output("json_query", query=query, json=DATA) == {"result": ["Tea"]}


async def test_files_and_json_lines(harness, folder):
    (folder / "a.json").write_text(json.dumps(DATA, ensure_ascii=False), encoding="utf-16")
    (folder / "many.log").write_text('{"n": 1}\r\n\r\n{"n": 2}\r\n', encoding="utf-8-sig")
    (folder / "one.jsonl").write_text('{"n": 1}\n')
    assert (await harness.output("json_query", query="items[0].name", path="a.json"))["result"] == "Café"
    assert (await harness.output("json_query", query="sum([].n)", path="many.log"))["result"] == 3
    (folder / "list.jsonl").write_text('[{"n": 1}]')
    assert (await harness.output("json_query", query="[0].n", path="list.jsonl"))["result"] == 1
    assert (await harness.output("json_query", query="[].n", path="one.jsonl"))["result"] == [1]


async def test_an_empty_result_describes_the_data(harness):
    output = await harness.output("json_query", query="things", json=json.dumps(DATA))
    assert output == {"result": None, "notice": "Nothing matched. The data is an object with the keys ['items']."}


@pytest.mark.parametrize(
    ("query", "text", "cause"),
    [
        ("a", '{"a": 1}\n{"a": oops}', "line 2"),
        ("a", "", "either"),
        ("a", "\n", "empty"),
        ("a[?b > 5]", "{}", "backticks"),
        ("sum(@)", '["x"]', "mistake"),
        ("[?@ > `1`]", '["x"]', "mistake"),
        ("@", "[" * 100_000, "nested"),
        ("@", "[" * 300 + "]" * 300, "nested"),
        ("@", "1" * 5000, "digits"),
        ("[@, @] | " * 60 + "to_string(@)", json.dumps("x" * 1000), "Select less"),
    ],
    ids=lambda value: value[:12],
)
async def test_a_problem_is_named(harness, query, text, cause):
    assert cause in (await harness.error("json_query", query=query, json=text)).message
