"""The explorer: one web page that shows what the compiler did.

    recorder.py     watches a compilation, and keeps a trace of each function
    snapshots.py    the IR after each step, stored as edits
    graphs.py       control-flow graphs and dominator trees, laid out
    findings.py     what the optimizer's analyses found, as tables
    machine.py      where each line of assembly comes from, and what became of the registers
    sources.py      the user's text
    summaries.py    what each pass's source says of it
    page.py         packs all that with `assets/`, which is the page itself

Values and blocks are named by their ids, which no pass changes. So a name means the same thing in
every step, table and picture, and a diff shows no renumbering.
"""
