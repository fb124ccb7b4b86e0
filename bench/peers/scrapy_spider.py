"""Scrapy on the benchmark's work: follow same-host <a> links, obey robots.txt, store nothing."""
import os
from urllib.parse import urlsplit

import scrapy
from scrapy.http import HtmlResponse


class Pages(scrapy.Spider):
    name = "pages"
    start_urls = open(os.environ["SEEDS"]).read().split()
    custom_settings = {
        "ROBOTSTXT_OBEY": True, "LOG_LEVEL": "ERROR", "COOKIES_ENABLED": False, "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": 100, "CONCURRENT_REQUESTS_PER_DOMAIN": 4, "TELNETCONSOLE_ENABLED": False,
    }

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        home = urlsplit(response.url).netloc
        for href in {h.partition("#")[0] for h in response.xpath("//a/@href").getall()}:
            try:
                url = response.urljoin(href)
            except ValueError:  # One malformed link must not cost Scrapy the rest of the page.
                continue
            if urlsplit(url).netloc == home:
                yield scrapy.Request(url)
