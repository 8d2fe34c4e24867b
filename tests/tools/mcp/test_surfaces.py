import json

from tests.support import mcp_server
from tests.support.command import aigo
from tests.support.model_server import call


def test_a_run_offers_the_tools_and_needs_them_allowed(paths, folder, model_server):
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"s": mcp_server.entry()}}))
    aigo("config", "set", "mcp.config_path", folder / "mcp.json")
    model_server.use_in(paths)
    model_server.script([call("s__echo", text="hi"), call("s__grow")], "Done.")
    run = aigo("run", "Say hi", "--allow", "s__echo", "--json")
    allowed, denied = json.loads(run.stdout)["tool_results"]
    assert (allowed["output"], denied["error"]["kind"]) == ({"text": "hi"}, "denied")
    assert "s__echo" in model_server.requests[0].tool_names
