; `rl rr`, `rr rr` and `sra rr` on Intel's CPUs: SHIFT moves the half FIRST, then SECOND. C is the bit that falls out.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
    push af
IFDEF SIGNED
    ld a,FIRST
    rla                             ; the sign comes in again
ENDIF
    ld a,FIRST
    SHIFT
    ld FIRST,a
    ld a,SECOND
    SHIFT
    ld SECOND,a

    ex (sp),hl                      ; A comes back without its flags
    ld a,h
    pop hl
    ret
