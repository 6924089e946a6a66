"""Crawl a site on loopback beside Scrapy. Each time is a whole process, from start to file."""

import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import chainwalk as cw
from benchmarks.harness import Missing, Row, best_time, peer, require_agreement

# Scrapy gets its own quickest way to the links: an XPath, and not the slower LinkExtractor.
SPIDER = """
import scrapy
from urllib.parse import urldefrag

class Links(scrapy.Spider):
    name = "links"
    custom_settings = {"ROBOTSTXT_OBEY": True, "LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False}

    async def start(self):
        yield scrapy.Request(self.site + "index.html")

    def parse(self, response):
        hrefs = {urldefrag(href).url for href in response.xpath("//a/@href").getall()}
        targets = {response.urljoin(href) for href in hrefs} - {response.url}
        targets = [target for target in targets if target.startswith(self.site)]
        yield {"source": response.url, "targets": targets}
        yield from map(scrapy.Request, targets)
"""


def jobs(settings):
    yield partial(compare, settings.site)


def compare(site):
    if not site.is_dir():
        raise Missing(site)
    serve = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1", "-d", site]
    quiet = {"stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, **quiet) as server,
    ):
        try:
            url = f"http://127.0.0.1:{server.stdout.readline().split()[5]}/"

            def timed(*command):
                run = partial(subprocess.run, [sys.executable, "-m", *command], check=True, **quiet)
                return best_time(lambda _: run(), slow=30)[0]

            ours, theirs, spider = (Path(folder, name) for name in ("a.tsv", "b.json", "spider.py"))
            seconds = timed("chainwalk", "crawl", url + "index.html", "-o", ours)
            chain = cw.read(ours)
            row = Row(f"Crawl {chain.n_states:,} pages on loopback", seconds, 2, "Scrapy")
            with suppress(Missing):
                peer("scrapy")
                spider.write_text(SPIDER)
                row.peers["Scrapy"] = timed(
                    "scrapy", "runspider", spider, "-a", f"site={url}", "-O", theirs
                )
                found = sum(len(page["targets"]) for page in json.loads(theirs.read_text()))
                require_agreement("Scrapy", abs(found - chain.weights.nnz), 0)
            return row
        finally:
            server.terminate()
