from pathlib import Path


class Host:
    """A chat in a browser tab: it calls a tool, and shows the card that the tool names."""

    def __init__(self, tab, chat):
        self.tab, self.chat = tab, chat
        tab.expose_function("callTool", self.call_tool)

    def call_tool(self, tool, arguments):
        return self.chat.raw(tool, arguments)[0].model_dump(mode="json", by_alias=True, exclude_none=True)

    def show(self, tool, context=None, **arguments):
        uri = next(listed for listed in self.chat.tools() if listed.name == tool).meta["ui"]["resourceUri"]
        [resource] = self.chat.portal.call(self.chat.client.read_resource, uri).contents
        assert resource.mime_type == "text/html;profile=mcp-app"
        result = self.call_tool(tool, arguments)
        self.tab.goto(Path(__file__).with_suffix(".html").as_uri())
        shown = {"html": resource.text, "input": arguments, "result": result, "context": context or {}}
        self.tab.evaluate("shown => show(shown)", shown)
        return self.tab.frame_locator("iframe")

    def told_agent(self, method):
        found = self.tab.wait_for_function("method => heard.findLast(one => one.method == method)", arg=method)
        return found.json_value()["params"]["content"][0]["text"]
