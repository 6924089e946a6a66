"""What a link farm buys a page, and how jumping only to a trusted page takes most of it away."""

import chainwalk as cw

manual = cw.datasets.load("postgresql-manual")
result = cw.experiments.what_if(
    manual, farm="/bug-reporting.html", farm_size=100, trusted="/index.html", top=4
)
print(*result.findings, sep="\n")
cw.plot.save(cw.plot.experiment(result), "link_farm.png")
