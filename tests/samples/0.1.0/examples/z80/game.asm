; Beeps three times, with a routine from another module.
;
;   polyasm build --target z80 game.asm sound.asm -o game.bin

        extern beep

        org $100

main:   ld b,3
@again: call beep
        djnz @again
        ret
