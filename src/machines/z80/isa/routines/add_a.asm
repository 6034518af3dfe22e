; `add rr,a`: adds A, unsigned, to the pair HIGH and LOW. Keeps the flags.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
    push af
    add a,LOW
    ld LOW,a
    jr nc,done
    inc HIGH
done:
    pop af
    ret
