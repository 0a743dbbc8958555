"""A short way from a kernel's source to machine code, since the first run waits for it.

Numba's own pipeline serves any program. Kernels are plain loops that keep no reference counts,
and their helpers are only ever inlined, so about two fifths of its work can be left out.
"""

from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, lowering, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Optimised once, when its helpers have been linked in."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            # What unpacks the arguments runs once a call, but is as long as many a kernel.
            if function.name.startswith("_ZN7cpython"):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        builder = self._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)

    def _pass_builder(self) -> Any:
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        # Most loops are over a block or a word, too short to gain from being unrolled.
        tuning.loop_unrolling = tuning.loop_interleaving = False
        return binding.create_pass_builder(self._codegen._tm, tuning)


class _HelperLibrary(_KernelLibrary):
    """Only simplified, and never made into machine code of its own."""

    def _optimize_functions(self, module: Any) -> None:
        super()._optimize_functions(module)
        manager = binding.create_new_module_pass_manager()
        manager.add_sroa_pass()
        manager.add_instruction_combine_pass()
        manager.add_simplify_cfg_pass()
        manager.run(module, self._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Lower(lowering.Lower):  # type: ignore[misc]
    def delvar(self, name: str) -> None:
        """No variable holds a reference to let go of."""


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "cutline_lowering"
    lowering_class = _Lower


_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """A kernel can have no closure, comprehension or `with` block."""

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("cutline")
        for each in _PASSES:
            manager.add_pass(each)
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        inlined = state.flags.no_compile = state.flags.no_cpython_wrapper
        kind = _HelperLibrary if inlined else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        made = super().compile_extra(function)
        if inlined:
            # Numba files a function under its entry point. Any built-in of its own will do.
            made = made._replace(entry_point=[].clear)
            state.targetctx.insert_user_function(made.entry_point, made.fndesc, [made.library])
        return made


OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}
