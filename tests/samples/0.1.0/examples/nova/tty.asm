; A file for main.asm.

        .glob putc

; Prints the character in AC0.
putc:   DOAS 0, TTO
        SKPDN TTO
        JMP .-1
        JMP 0, 3
