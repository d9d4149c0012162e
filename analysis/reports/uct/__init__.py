"""Evan Neill's thesis on MCTS and heuristic-guided UCT, and what it claims."""

from analysis.reports.exhibits import Check, Claim, Report
from analysis.reports.metrics import WIN_RATE, gap
from analysis.reports.uct.exhibits import (
    AT_500,
    BEST,
    EVENTS,
    EXHIBITS,
    EXPECTIMAX_AS_RUN,
    HALF_AND_HALF,
    HEAVY,
    LARGE_N,
    LEAVES,
    LIGHT,
    MCTS,
    RANDOM,
    played_soon,
)

_CHEAP = "rules=uct agent=heuristic_uct agent.N=2000"
_AS_RUN = [line.setting.replace("agent=mcts", "") for line in EXPECTIMAX_AS_RUN.lines]

CLAIMS = (
    Claim("The random agent all but never wins.", Check("Won", RANDOM, WIN_RATE, below=0.001)),
    Claim(
        "MCTS with random rollouts hardly wins, even with the best heuristic and final choice.",
        Check("Won at K=3, N=10,000", f"{MCTS} agent.N=10000", WIN_RATE, below=0.05),
    ),
    Claim(
        "Choosing by expectimax finds more cures than choosing by UCB1.",
        Check(
            "Cures gained",
            MCTS,
            gap("", "agent.selection=ucb1", _AS_RUN, "cures", "+.2f"),
            above=0,
        ),
    ),
    Claim(
        "Scoring leaves by a heuristic finds more cures than rolling out to the end.",
        Check(
            "Cures gained at K=3, N=10,000, by preconditions",
            BEST,
            gap(
                "agent.heuristic=preconditions agent.N=10000",
                "agent=mcts agent.N=10000",
                of="cures",
                form="+.2f",
            ),
            above=0,
        ),
    ),
    Claim(
        "The mix of preconditions and informed loss wins more than either alone.",
        *(
            Check(f"Over {alone}", BEST, gap("", f"agent.heuristic={alone}"), above=0)
            for alone in ("preconditions", "informed_loss")
        ),
    ),
    Claim(
        "More simulations win more games.",
        Check("N=2,000 over 500", BEST, gap("agent.N=2000", "agent.N=500"), above=0),
        Check("N=50,000 over 2,000", BEST, gap("", "agent.N=2000"), above=0),
    ),
    Claim(
        "The tree grows deeper with more simulations, and with fewer deals.",
        *(
            Check(
                label,
                BEST,
                gap(more, fewer, [HALF_AND_HALF, *LEAVES.settings], "tree_depth_mean", "+.2f"),
                above=0,
            )
            for label, more, fewer in (
                ("N=50,000 over 10,000", "", "agent.N=10000"),
                ("K=1 over 3", "agent.N=10000 agent.K=1", "agent.N=10000"),
            )
        ),
    ),
    Claim(
        "At a large budget, 20 deals are worse than 5.",
        Check("K=5 over 20", BEST, gap("agent.K=5", "agent.K=20", LARGE_N.settings), above=0),
    ),
    Claim(
        "The agent spends nearly every event card at once.",
        *(Check(event, BEST, played_soon(event), above=0.8) for event in EVENTS),
    ),
)

QUESTIONS = (
    Claim("K matters: 3 deals win more than 1.", Check("At N=2,000", _CHEAP, gap("", "agent.K=1"), above=0)),
    Claim(
        "Past 3 deals, K moves the win rate by less than 5 points.",
        *(
            Check(f"K={k} over 3, at N=2,000", _CHEAP, gap(f"agent.K={k}", ""), -0.05, 0.05)
            for k in (5, 10, 20)
        ),
    ),
    Claim(
        "Heavy rollouts that work find more cures than random ones.",
        Check("Cures gained", BEST, gap(HEAVY, LIGHT, of="cures", form="+.2f"), above=0),
    ),
    Claim(
        "Heuristic UCT finds more cures than heavy rollouts that work.",
        Check("Cures gained", BEST, gap(AT_500, HEAVY, of="cures", form="+.2f"), above=0),
    ),
)

REPORT = Report(
    "uct",
    "Neill 2020",
    "Evan Neill, thesis on Monte Carlo tree search and heuristic-guided UCT for Pandemic (2020)",
    "Medic, Scientist and Researcher, with 4 epidemics and 3 event cards, on random deals. The agents "
    "follow the author's program where it differs from his text.",
    EXHIBITS,
    CLAIMS,
    QUESTIONS,
)
