"""How often a hint names the true cause of a rejection, and whether the data refute any.

python -m tests.studies.hints
"""

from collections import Counter

from continuum_validation import check
from tests.checking.faults import FAULTS, as_given, contradictions

SIZES = (300, 600, 1000, 2000, 4000, 8000)
COLUMNS = ("checks", "rejected", "with a cause", "a true one", "the first true", "refuted")


def outcome(fault, sites, seed, form):
    """Return the report, and which of the columns it counts in."""
    data, options = as_given(fault, sites, seed, form)
    report = check(data, fault.model, workers=1, **options)
    true = [cause.kind in fault.kinds for cause in report.causes]
    refuted = contradictions(report, data, options)
    facts = True, report.verdict == "disagrees", true, any(true), any(true[:1]), refuted
    return report, Counter(name for name, fact in zip(COLUMNS, facts, strict=True) if fact)


def main(first_seed=200):
    print("fault", *COLUMNS, sep=" | ")
    known, unknown = Counter(), Counter()
    for name, fault in FAULTS.items():
        counts = Counter()
        for seed, sites in enumerate(SIZES, first_seed):
            for form in ("links", "births", "degrees") if fault.options is None else ("its own",):
                report, found = outcome(fault, sites, seed, form)
                counts += found
                if found["refuted"] or found["with a cause"] > found["a true one"]:
                    print(f"    {sites} sites, seed {seed}, {form}: {report.hint}")
        print(name, *(counts[column] for column in COLUMNS), sep=" | ", flush=True)
        (known if fault.kinds else unknown).update(counts)
    total = known + unknown
    rows = {"check knows the cause": known, "it does not": unknown, "all": total}
    for name, counts in rows.items():
        print(name, *(counts[column] for column in COLUMNS), sep=" | ")
    return total["a true one"] >= 0.95 * total["with a cause"] and not total["refuted"]


if __name__ == "__main__":
    raise SystemExit(not main())
