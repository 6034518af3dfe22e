; The default loader: a data stack under the call stack, then main.
:__init set i, sp
        sub i, 256
        jsr main
:__halt set pc, __halt
