; `call (rr)`. The name tells the real register, since the caller has done any swap of IX and IY.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
IFDEF __SWAP_IX_IY__
    jp (SWAPPED)
ELSE
    jp (PAIR)
ENDIF
