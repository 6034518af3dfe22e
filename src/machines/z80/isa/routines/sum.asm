; `adc hl,rr`, `sbc hl,rr` and `sub hl,rr`. Sets C, Z and S from the 16-bit result.
; FIRST works on the low bytes and SECOND on the high ones. The other operand is in HIGH and LOW, or else is SP.

    SECTION code_l_sccz80
    PUBLIC NAME

NAME:
IFDEF PLAIN_SUB
  IF !(__CPU_INTEL__ || __CPU_GBZ80__ || __CPU_EZ80__)
    #define HAS_SBC                 ; the CPU's own works on just 16 bits
  ENDIF
ENDIF

IFDEF HAS_SBC
    and a
    sbc hl,PAIR
    ret
ELSE
    push bc
    push af

  IFDEF COPY_SP
    push hl
    IF __CPU_EZ80__
    ld hl,4 * 3                     ; past three pairs and the return address
    ELSE
    ld hl,4 * 2
    ENDIF
    add hl,sp
    ld b,h
    ld c,l
    pop hl
    pop af                          ; the caller's carry
    push af
  ENDIF

    ld a,l
    FIRST a,LOW
    ld l,a
    ld a,h
    SECOND a,HIGH
    ld h,a

    jr nz,done                      ; Z tells of the high byte only
    inc l
    dec l
    jr z,done
    inc a                           ; from 0 to 1: clears Z and S, and keeps C

done:
    pop bc
    ld a,b
    pop bc
    ret
ENDIF
