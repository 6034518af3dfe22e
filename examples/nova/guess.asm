; Guess the number, on the teletype of any Nova. Type a line, and press Return.
;
;     polyasm run --target nova guess.asm
;
; JSR leaves the return address in AC3, and there is no stack. So a routine that needs AC3 keeps that in a word.

.equ MOST 100

.macro SAY(STRING)
        .data
chars:  .wstr STRING
        .text
        LDA 2, =chars
        JSR puts
.endmacro

        .ent main
main:   SAY("What is your name? ")
        JSR read                ; only to stir the seed
game:   JSR choose
        STA 0, secret
        SUB 0, 0
        STA 0, tries
        SAY("\r\nI am thinking of a number from 1 to 100.\r\n")
ask:    SAY("Your guess? ")
        JSR read
        MOV# 1, 1, SNR
        JMP ask                 ; that was no number
        ISZ tries
        LDA 0, secret
        SUBZ 0, 1, SNR          ; the carry is set if the guess is no less
        JMP won
        MOV# 0, 0, SZC
        JMP high
        SAY("Too low.\r\n")
        JMP ask
high:   SAY("Too high.\r\n")
        JMP ask
won:    SAY("Yes! Guesses: ")
        LDA 0, tries
        JSR print
        LDA 2, =newline
        JSR puts
        JMP game
        .pool

; Leaves a number from 1 to MOST in AC0.
choose: LDA 0, seed
        LDA 1, =MOST
less:   SUBZ 1, 0, SZC          ; subtract until it borrows
        JMP less
        ADD 1, 0
        INC 0, 0
        JMP 0, 3

; Reads and echoes a line, and leaves in AC1 the number that its digits make.
read:   SUB 1, 1
key:    SKPDN TTI
        JMP key
        DIAS 0, TTI
        LDA 2, =' '
        SUBZ# 2, 0, SNC
        JMP control
        DOAS 0, TTO             ; the keyboard prints nothing by itself
        SKPDN TTO
        JMP .-1
        LDA 2, seed             ; every key stirs the seed
        ADD 0, 2
        MOVS 2, 2
        STA 2, seed
        LDA 2, ='0'
        SUB 2, 0
        LDA 2, =10
        SUBZ# 2, 0, SZC
        JMP key                 ; no digit
        MOVZL 1, 2              ; ten times a number is twice it, plus eight times it
        MOVZL 2, 1
        MOVZL 1, 1
        ADD 2, 1
        ADD 0, 1
        JMP key
control:
        LDA 2, =010             ; paper has no backspace
        SUB# 2, 0, SNR
        JMP key
        LDA 2, =newline         ; any other control character ends the line
        JMP puts

; Prints AC0 in decimal. The digits come out last first, so they fill a buffer from its end.
print:  LDA 2, =digits + 5
        STA 3, return
digit:  LDA 3, =10
        ADC 1, 1                ; the quotient starts at -1
divide: INC 1, 1
        SUBZ 3, 0, SZC
        JMP divide
        LDA 3, ='0' + 10
        ADD 3, 0
        NEG 2, 2                ; this pair subtracts 1
        COM 2, 2
        STA 0, 0, 2
        MOV 1, 0, SZR
        JMP digit
        LDA 3, return

; Prints the words from the address in AC2, up to a zero.
puts:   LDA 0, 0, 2
        MOV# 0, 0, SNR
        JMP 0, 3
        DOAS 0, TTO
        SKPDN TTO
        JMP .-1
        INC 2, 2
        JMP puts
        .pool

        .data
newline: .wstr "\r\n"

        .zero
seed:   1969
secret: 0
tries:  0
return: 0
digits: .fill 6
