from aigo_desktop.tools.mcp.config import ServerConfig


async def add_server(app, name, entry):
    """Saves it as Settings would, and gives the server once it is ready or has failed."""
    await app.mcp.save({name: ServerConfig.checked(entry)})
    await app.mcp.start()
    return app.mcp.servers[name]
