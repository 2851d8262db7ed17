"""The views that queries can use besides the tables, each defined in SQL. Later ones may use earlier ones."""

import re
from collections.abc import Iterable

HOLDING_SECONDS = 1.0  # for which the floor is held before an interruption, and again after it
SURE_CONFIDENCE = 0.9
SHORTEST_SECONDS = 0.5  # a doubtful turn under this is more often a noise or an echo than a word

_TOTALS = """
    count(DISTINCT session) AS sessions, sum(turns)::BIGINT AS turns, round(sum(seconds), 3) AS seconds,
    round(sum(if(role = 'chair', seconds, 0)), 3) AS chair_seconds
"""

# A turn within someone else's. An overlap at a change of speaker is none, as the first speaker does not go on.
# Of the turns that began earlier, the one that ends last holds the floor; a running maximum finds it in linear time.
_INTERRUPTIONS = f"""
    WITH against_floor AS (
        SELECT *, max({{'end': "end", 'start': start, 'speaker': speaker}}) OVER (
            PARTITION BY session ORDER BY start RANGE BETWEEN UNBOUNDED PRECEDING AND {HOLDING_SECONDS} PRECEDING
        ) AS holding
        FROM turns
    )
    SELECT turn.session, date, start, round("end" - start, 3) AS seconds,
        if(confidence >= {SURE_CONFIDENCE}, own.person, NULL) AS interrupter,
        if(interrupter IS NULL, NULL, own.name) AS interrupter_name,
        holder.person AS interrupted, holder.name AS interrupted_name
    FROM against_floor AS turn
    JOIN sessions USING (session)
    JOIN (FROM speakers LEFT JOIN people USING (person)) AS own
        ON own.session = turn.session AND own.speaker = turn.speaker
    JOIN (FROM speakers LEFT JOIN people USING (person)) AS holder
        ON holder.session = turn.session AND holder.speaker = turn.holding.speaker
    WHERE turn.holding."end" >= turn."end" + {HOLDING_SECONDS} AND coalesce(own.person <> holder.person, true)
        AND (turn."end" - start >= {SHORTEST_SECONDS} OR confidence >= {SURE_CONFIDENCE})
"""

VIEWS = {
    "speaking_time": """
        SELECT session, date, speaker, person, name, party, speakers.turns, speakers.seconds, role,
            official_id /* register */
        FROM speakers JOIN sessions USING (session) LEFT JOIN people USING (person)
    """,
    "named_turns": """
        SELECT session, date, start, "end", round("end" - start, 3) AS seconds,
            speaker, person, name, party, confidence, on_screen, role, official_id /* register */
        FROM turns JOIN sessions USING (session) LEFT JOIN speakers USING (session, speaker)
        LEFT JOIN people USING (person)
    """,
    "time_by_person": f"SELECT person, name, {_TOTALS} FROM speaking_time GROUP BY ALL ORDER BY seconds DESC, person",
    "time_by_party": f"""
        SELECT party, count(DISTINCT person) AS people, {_TOTALS}
        FROM speaking_time GROUP BY party ORDER BY seconds DESC, party
    """,
    "time_by_date": f"""
        SELECT date, count(DISTINCT person) AS people, {_TOTALS} FROM speaking_time GROUP BY date ORDER BY date
    """,
    "time_by_month": f"""
        SELECT date_trunc('month', date)::DATE AS month, party, count(DISTINCT person) AS people, {_TOTALS}
        FROM speaking_time GROUP BY month, party ORDER BY month, seconds DESC, party
    """,
    "interruptions": _INTERRUPTIONS,
}

_OWN_COLUMNS = {word for view in VIEWS if view != "interruptions" for word in re.findall(r"\w+", VIEWS[view])}


def views_with(register_columns: Iterable[str]) -> dict[str, str]:
    """VIEWS, with the register's other columns. One whose name is in use gets a prefix."""
    added = ""
    for column in register_columns:
        name = f"register_{column}" if column in _OWN_COLUMNS else column
        key, name = column.replace("'", "''"), name.replace('"', '""')
        added += f", speakers.register['{key}'] AS \"{name}\""
    return {view: definition.replace(" /* register */", added) for view, definition in VIEWS.items()}
