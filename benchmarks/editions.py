"""Twenty rule sets with invented words and house rules, none of which training is given."""


def _word(aim, effects, points=40, count=2):
    return {"count": count, "points": points, "aim": aim, "effects": effects}


WORDS = {
    "ambush": _word("opponent", "target draws 2, target skips 1"),
    "encore": _word("none", "you play again", 35),
    "swap": _word("opponent", "you swap hands", 45),
    "gift": _word("opponent", "you give", 25, 3),
    "tax": _word("none", "others draw 1"),
    "curse": _word("opponent", "target draws 3, you draw 1", 55),
    "carousel": _word("side", "everyone gives", 30),
    "pickpocket": _word("side", "everyone takes, play reverses", 30),
    "siesta": _word("none", "next skips 2, you unmark", 45),
    "signal": _word("player", "target marks, target twists", 20, 4),
    "ransom": _word("opponent", "target gives, target owes 2", 35),
    "quake": _word("side", "all trains derail, others mark", 50, 1),
}


def _edition(words, players=4, **switches):
    return {"words": {name: WORDS[name] for name in words.split()}, **switches}, players


#: Each is the rules and the number of players. Its first word is the one that is valued.
EDITIONS = [
    _edition("ambush", draws=2),
    _edition("swap encore", after_double="anywhere"),
    _edition("gift tax", partners=True),
    _edition("curse carousel", others_cover=False),
    _edition("siesta signal ransom", mexican_opens="after_lap", engines="even"),
    _edition("encore", target_score=300),
    _edition("quake pickpocket", blank_half=25),
    _edition("tax swap", draws="until_able"),
    _edition("ambush gift siesta", players=6, partners=True),
    _edition("carousel", engine="placed", engines="up"),
    _edition("ransom curse", players=3, draws=3),
    _edition("signal quake", players=5, after_double="anywhere", own_double="draw"),
    _edition("pickpocket encore tax", players=2, engines="odd"),
    _edition("swap gift", players=8, partners=True),
    _edition("ambush encore swap gift tax", target_score=400),
    _edition("curse", base="word_play", others_cover=False),
    _edition("siesta carousel", base="classic", blank_half=10),
    _edition("gift ransom", max_pip=9, draws=2),
    _edition("tax quake", players=6, mexican_opens="after_lap", minutes=90),
    _edition("encore signal", engine="highest", after_double="anywhere", must_play_words=False),
]


def title(rules, players):
    switches = [f"{key}={str(value).lower()}" for key, value in rules.items() if key != "words"]
    return f"{players} players; {', '.join([*rules['words'], *switches])}"
