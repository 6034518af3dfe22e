; `daa` on a Rabbit, which takes bit 4 of F as H and bit 1 as N. Goes on in result.asm.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
    push bc
    push de
    push af
    pop bc                          ; A in B, the flags in C
    ld de,0                         ; the correction in D, the new carry in E

    and $0f
    cp 10
    jr nc,fix_low
    bit 4,c
    jr z,check_high
fix_low:
    ld d,$06

check_high:
    ld a,b
    cp $9a
    jr nc,fix_high
    bit 0,c
    jr z,apply
fix_high:
    ld a,d
    or $60
    ld d,a
    inc e

apply:
    ld a,d
    bit 1,c
    jr z,add_it
    neg                             ; after a subtraction
add_it:
    add a,b
    ld b,a
    rr e
