; Prints a greeting on the teletype.

        .ent main
main:   LDA 2, =greeting
        JSR puts
        HALT
        .pool

; Prints the words from the address in AC2, up to a zero.
puts:   LDA 0, 0, 2
        MOV# 0, 0, SNR
        JMP 0, 3
        DOAS 0, TTO
        SKPDN TTO
        JMP .-1
        INC 2, 2
        JMP puts

greeting:
        .wstr "Hello, Nova!\r\n"
