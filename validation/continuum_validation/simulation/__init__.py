"""The Monte Carlo engine. It follows the rules and never sees their rate terms.

Every draw is exact: it proposes from a bound of the weights, and rejects what exceeds the weight or
is illegal. With N sites and L links:

=========================================  ================================  ========  ===========
Choice                                     Proposal                          Cost      Module
=========================================  ================================  ========  ===========
a·k + b + c·mean_k, no term negative       a uniform link end or site        constant  site_draws
f(k)·h(fitness) close below such a line    the same, thinned by a table      constant  site_draws
those with g(age), if no link is removed   the same, in a band of ages       log N     site_draws
any other weight of a site                 a sum tree of weights or bounds   log N     site_draws
a link by f(k1, k2)                        a uniform link, or a tree         log L     link_draws
a pair, where heavy sites are all linked   a tree of gaps between the links  log L     saturation
a triad or a redirection                   a list of each site's neighbours  constant  rosters
one Grow alone, by k + A                   a batch of ends drawn ahead       constant  growth
=========================================  ================================  ========  ===========

Once rejection has cost about as much as looking at every choice, a scan takes over (`scans`,
`gaps`). It has the same law, so no draw is biased and none can loop for ever. In a large network
the ends of links come from `queues`, which hide the wait for memory.

Weights reach the engine as tables or as postfix programs, so a new model compiles nothing. There
are three kernels: `run_growth`, `run_plain` for rules that need no tree or list, and `run_tracked`.
"""
