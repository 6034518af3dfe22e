; A cartridge with a fixed page and two banks, which share the window at $4000.
;
; polyasm build -t z80 banks.asm mapper.asm -f image --filler 0xff --deny all --rom-area home=0:0x4000 --rom-area bank=0x4000:0x4000:2 --ram-area 0xc000:0x2000

        extern far_call, map_bank

        section home
        org 0
start:  ld sp,$e000
        ld a,title >> 16        ; The bits above the sixteenth are a label's bank.
        call map_bank
        call title
        halt

        section bank_0
        org $04000
title:  ld a,3
        ld (lives),a
        ld a,level >> 16        ; `call level` would draw `cross-bank`.
        ld hl,level
        jp far_call

        section bank_1
        org $14000
level:  ld hl,lives
        dec (hl)
        ret

        section variables       ; These are in no file.
        org $c100
lives:  defs 1

        assert __variables_tail <= $df00, "the stack needs 256 bytes"
