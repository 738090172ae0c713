"""Commands that are replaced with equivalent TeX, and commands that are rejected."""

# Commands that mathra lacks or misinterprets, mapped to equivalent TeX that it supports.
ALIASES = {
    r"\imath": "𝚤",
    r"\jmath": "𝚥",
    r"\lparen": "(",
    r"\rparen": ")",
    r"\lq": "‘",
    r"\rq": "'",
    r"\cdotp": r"\mathpunct{\cdot}",
    r"\ldotp": r"\mathpunct{.}",
    r"\mathellipsis": r"\ldots",
    r"\mathsterling": r"\pounds",
    r"\And": r"\;\&\;",
    r"\space": r"\ ",
    r"\nobreakspace": "~",
    r"\vcentcolon": r"\mathrel{:}",
    r"\dblcolon": r"\mathrel{∷}",
    r"\mapsfrom": r"\mathrel{↤}",
    r"\Perp": r"\mathrel{⫫}",
    r"\backepsilon": r"\mathrel{϶}",
    r"\lesseqqgtr": r"\mathrel{⪋}",
    r"\gtreqqless": r"\mathrel{⪌}",
    r"\circledcirc": r"\mathbin{⊚}",
    r"\framebox": r"\fbox",
    **{rf"\{name}": rf"\operatorname{{{name}}}" for name in "tg arctg cotg cosec sen".split()},
    r"\circledR": "®",
    r"\bigtimes": r"\mathop{\Large\times}",
    r"\colon": r"\mkern2mu\mathord{:}\mkern6mu",
    r"\maltese": "✠",
    r"\injlim": r"\operatorname*{inj\,lim}",
    r"\projlim": r"\operatorname*{proj\,lim}",
    r"\varlimsup": r"\mathop{\overline{\mathrm{lim}}}",
    r"\varliminf": r"\mathop{\underline{\mathrm{lim}}}",
    r"\varinjlim": r"\mathop{\underrightarrow{\mathrm{lim}}}",
    r"\varprojlim": r"\mathop{\underleftarrow{\mathrm{lim}}}",
    r"\operatornamewithlimits": r"\operatorname*",
    r"\widebar": r"\overline",
    r"\underbar": r"\underline",
    r"\accentset": r"\overset",
    **{
        rf"\var{letter}": rf"{{\mathit\{letter}}}"
        for letter in "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
    },
    **dict.fromkeys(
        r"""\xspace \nobreak \allowbreak \qedhere \relax \protect \allowdisplaybreaks
        \displaybreak \centering""".split(),
        "",
    ),
}

# Tokens that mathra would drop or misprint, mapped to the rest of their error message.
REJECTED_COMMANDS = {
    r"\intertext": "is not supported. End the display, and write the text as a paragraph",
    r"\shortintertext": "is not supported. End the display, and write the text as a paragraph",
    r"\label": "requires a display formula, between $$",
    r"\tag": "requires a display formula, between $$",
    r"\cite": "is not allowed in a formula. Write [@key] outside it",
    r"\footnote": "is not allowed in a formula. Write ^[Text] outside it",
    r"\hline": "must start a row of an array",
    r"\cline": "must start a row of an array",
    r"\multicolumn": "must start a cell of an array",
    r"\bordermatrix": "is not supported. Use an array",
    r"\hdotsfor": r"is not supported. Use \multicolumn and \dots",
    r"\root": r"is not supported. Use \sqrt[n]{x}",
    r"\sc": r"is only for text. Use \textsc",
    **dict.fromkeys([r"\edef", r"\xdef"], r"is not supported. Use \newcommand"),
    r"\hfill": r"is not supported. Use \quad or \hspace",
    **dict.fromkeys(["$", r"\(", r"\)", r"\[", r"\]"], "is not allowed in a formula"),
    "}": "has no matching {",
    "#": r"is only for a macro's arguments. Write \#",
}
