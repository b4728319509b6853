/* One position-independent image, linked at 0. Each part with its own permissions starts a page. */
ENTRY(_start)

/* The ABI leaves a gap after the thread pointer, whose size tools/hartgo/toolchain.py gives. */
thread_local_alignment = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
thread_local_start = ALIGN(thread_control_block_size, thread_local_alignment);

SECTIONS
{
	. = 0;
	.text : {
		image_start = .;
		KEEP(*(.text.entry))
		image_size_field = .;
		QUAD(ABSOLUTE(image_end)) /* the Image header's size field */
		KEEP(*(.text.entry.rest))
		*(.text.hot .text.hot.*)
		*(.text .text.*)
		. = ALIGN(4096);
		image_text_end = .;
	}
	.rodata : {
		/* struct thread_local_layout, in kernel/context.h */
		thread_local_layout = .;
		QUAD(ADDR(.tdata))
		QUAD(thread_local_start)
		QUAD(thread_local_start + SIZEOF(.tdata))
		QUAD(thread_local_start +
		     MAX(SIZEOF(.tdata), SIZEOF(.tbss) ? ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata) : 0))
		QUAD(thread_local_alignment)
		*(.rodata .rodata.* .srodata .srodata.*)
	}
	.dynsym : { *(.dynsym) }
	.dynstr : { *(.dynstr) }
	.gnu.hash : { *(.gnu.hash) }
	.hash : { *(.hash) }
	.rela.dyn : ALIGN(8) {
		image_relocations = .;
		*(.rela*)
		image_relocations_end = .;
	}
	.eh_frame : { KEEP(*(.eh_frame)) } /* libgcc's frames, for the backtrace table */
	.backtrace : ALIGN(8) { KEEP(*(.backtrace)) }

	/* Constants that hold addresses. The boot code relocates them before it protects them. */
	. = ALIGN(4096);
	.preinit_array : {
		__preinit_array_start = .;
		KEEP(*(.preinit_array))
		__preinit_array_end = .;
	}
	.init_array : {
		__init_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
		__init_array_end = .;
	}
	.fini_array : {
		__fini_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
		__fini_array_end = .;
	}
	.policies : ALIGN(8) {
		__start_policies = .;
		KEEP(*(policies))
		__stop_policies = .;
	}
	.dynamic : { *(.dynamic) }
	.got : { *(.got .got.*) }
	.data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }

	. = ALIGN(4096);
	/* The G's descriptor comes first, so the thread pointer points at it. */
	.tdata : { KEEP(*(.tdata.descriptor)) *(.tdata .tdata.*) }
	.tbss : { *(.tbss .tbss.* .tcommon) }
	.data : { *(.data .data.* .sdata .sdata.*) }
	.bss : ALIGN(16) {
		image_bss = .;
		*(.bss.scratch)
		image_scratch_end = .;
		*(.sbss .sbss.* .bss .bss.* COMMON)
		. = ALIGN(4096);
		image_end = .;
	}

	/DISCARD/ : { *(.note .note.* .comment .interp) }
}
