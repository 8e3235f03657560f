def every_provider_at(url):
    """The settings that send each provider's requests to a stand-in."""
    from app.settings import Settings

    mirrors = {name for name in Settings.model_fields if name.endswith("_url")}
    return dict.fromkeys(mirrors - {"database_url", "fred_url"}, url)
