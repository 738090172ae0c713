"""The predefined TeX commands for BibTeX fields, in addition to those of pylatexenc."""

from .markup import TextStyle


def _map_to_style(names: str, style: TextStyle | None) -> dict[str, TextStyle | None]:
    return dict.fromkeys(names.split(), style)


# Commands that style their argument. None leaves it unstyled.
STYLES = {
    **_map_to_style("emph textit textsl mkbibemph mkbibitalic", "em"),
    **_map_to_style("textbf mkbibbold", "strong"),
    **_map_to_style("textsc mkbibacro", "smallcaps"),
    **_map_to_style("textsubscript mkbibsubscript", "sub"),
    **_map_to_style("textsuperscript mkbibsuperscript", "sup"),
    **_map_to_style("textup textnormal", "upright"),
    **_map_to_style("textrm textsf texttt textmd text mbox hbox underline NoCaseChange", None),
}

# Commands that style the rest of their group.
SWITCHES = {
    **_map_to_style("em it sl itshape slshape", "em"),
    **_map_to_style("bf bfseries", "strong"),
    **_map_to_style("sc scshape", "smallcaps"),
    **_map_to_style("rm upshape normalfont", "upright"),
    **_map_to_style("tt sf ttfamily sffamily rmfamily small footnotesize normalsize", None),
}

QUOTES = ("enquote", "mkbibquote", "textquote")
# Commands that are dropped together with their argument.
HIDDEN = ("noopsort", "noop", "sortnoop", "hyphenation", "selectlanguage")
SECOND_ARGUMENT_ONLY = ("foreignlanguage", "textcolor")
ACCENTS = (*"'`\"^~=.", *"cHkbdruv")
LETTERS = (*"ijlLoO", "aa", "AA", "ae", "AE", "oe", "OE", "ss")

SYMBOLS = {
    **{name: name for name in ("TeX", "LaTeX", "BibTeX", "XeTeX", "LuaTeX", "ConTeXt")},
    **dict.fromkeys(("-", "/", "@", "relax", "protect", "xspace", "unskip", "nobreak"), ""),
    **dict.fromkeys(("allowbreak", "linebreak", "nolinebreak", "ignorespaces", "sloppy"), ""),
    **dict.fromkeys(("\\", "\n", "space", "addspace", "newline", "newblock", "par"), " "),
    **dict.fromkeys(("bibrangedash", "ndash", "endash"), "–"),
    **dict.fromkeys(("mdash", "emdash"), "—"),
    **dict.fromkeys(("hyphen", "texthyphen"), "-"),
    **dict.fromkeys(("slash", "addslash"), "/"),
    **dict.fromkeys(("guillemotleft", "guillemetleft", "flqq"), "«"),
    **dict.fromkeys(("guillemotright", "guillemetright", "frqq"), "»"),
    **dict.fromkeys(("glqq", "quotedblbase"), "„"),
    **dict.fromkeys(("degree", "deg", "degr", "arcdeg"), "°"),
    "grqq": "“",
    "LaTeXe": "LaTeX2ε",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textunderscore": "_",
    "textquotedbl": '"',
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
    "textperiodcentered": "·",
    "textminus": "−",
    "nobreakspace": "\N{NO-BREAK SPACE}",
    "thinspace": " ",
    "adddot": ".",
    "addcomma": ",",
    "addcolon": ":",
    "copyright": "©",
    "pounds": "£",
    "euro": "€",
    "S": "§",
    "P": "¶",
    "lq": "‘",
    "rq": "’",
    "arcmin": "′",
    "arcsec": "″",
    "micron": "µm",
    "sun": "☉",
}

# NASA ADS exports a journal's name as one of these commands.
JOURNALS = {
    "aap": "Astronomy & Astrophysics",
    "aapr": "Astronomy and Astrophysics Review",
    "aaps": "Astronomy and Astrophysics Supplement Series",
    "actaa": "Acta Astronomica",
    "aj": "The Astronomical Journal",
    "ao": "Applied Optics",
    "apj": "The Astrophysical Journal",
    "apjl": "The Astrophysical Journal Letters",
    "apjs": "The Astrophysical Journal Supplement Series",
    "aplett": "Astrophysical Letters",
    "apss": "Astrophysics and Space Science",
    "araa": "Annual Review of Astronomy and Astrophysics",
    "azh": "Astronomicheskii Zhurnal",
    "baas": "Bulletin of the American Astronomical Society",
    "bain": "Bulletin of the Astronomical Institutes of the Netherlands",
    "caa": "Chinese Astronomy and Astrophysics",
    "cjaa": "Chinese Journal of Astronomy and Astrophysics",
    "fcp": "Fundamentals of Cosmic Physics",
    "gca": "Geochimica et Cosmochimica Acta",
    "grl": "Geophysical Research Letters",
    "iaucirc": "IAU Circular",
    "icarus": "Icarus",
    "jcap": "Journal of Cosmology and Astroparticle Physics",
    "jcp": "The Journal of Chemical Physics",
    "jgr": "Journal of Geophysical Research",
    "jqsrt": "Journal of Quantitative Spectroscopy and Radiative Transfer",
    "jrasc": "Journal of the Royal Astronomical Society of Canada",
    "maps": "Meteoritics & Planetary Science",
    "memras": "Memoirs of the Royal Astronomical Society",
    "memsai": "Memorie della Società Astronomica Italiana",
    "mnras": "Monthly Notices of the Royal Astronomical Society",
    "na": "New Astronomy",
    "nar": "New Astronomy Reviews",
    "nat": "Nature",
    "nphysa": "Nuclear Physics A",
    "pasa": "Publications of the Astronomical Society of Australia",
    "pasj": "Publications of the Astronomical Society of Japan",
    "pasp": "Publications of the Astronomical Society of the Pacific",
    "physrep": "Physics Reports",
    "physscr": "Physica Scripta",
    "planss": "Planetary and Space Science",
    **{f"pr{letter}": f"Physical Review {letter.upper()}" for letter in "abcde"},
    "prl": "Physical Review Letters",
    "procspie": "Proceedings of the SPIE",
    "psj": "The Planetary Science Journal",
    "qjras": "Quarterly Journal of the Royal Astronomical Society",
    "rmxaa": "Revista Mexicana de Astronomía y Astrofísica",
    "skytel": "Sky & Telescope",
    "solphys": "Solar Physics",
    "sovast": "Soviet Astronomy",
    "ssr": "Space Science Reviews",
    "zap": "Zeitschrift für Astrophysik",
}
