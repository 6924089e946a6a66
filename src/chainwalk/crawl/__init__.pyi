from .policy import LinkPolicy as LinkPolicy
from .result import Crawl as Crawl
from .running import crawl as crawl
from .running import crawling as crawling
from .site import Site as Site
