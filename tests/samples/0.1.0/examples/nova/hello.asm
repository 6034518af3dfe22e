; Prints a greeting and a countdown on the teletype, on any Nova.
;
;     polyasm dgnasm -mh -o hello.tap hello.asm

.equ FROM 5

; Prints the character in AC0.
.macro PUTC
        DOAS 0, TTO
busy:   SKPDN TTO
        JMP busy
.endmacro

; The string goes to the data segment, and its address to the literal pool.
.macro PRINT(STRING)
        .data
chars:  .wstr STRING
        .text
        LDA 2, =chars
        JSR @=puts
.endmacro

        .ent main
main:   PRINT("Hello, Nova!\r\n")
count:  LDA 0, left
        LDA 1, ='0'
        ADD 1, 0
        PUTC
        PRINT(" ")
        DSZ left
        JMP count
        PRINT("liftoff\r\n")
        HALT
        .pool

; Prints the words from the address in AC2, up to a zero.
puts:   LDA 0, 0, 2
        MOV# 0, 0, SNR
        JMP 0, 3
        PUTC
        INC 2, 2
        JMP puts

        .zero
left:   FROM

.assert FROM < 10, "the countdown prints one digit"
