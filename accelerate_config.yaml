# accelerate launch --config_file accelerate_config.yaml run_tmm.py ...
#
# As it stands: one process, on the first GPU or else on all the CPU cores.
# Several GPUs: add `--multi_gpu --num_processes N` before run_tmm.py. With a config file, accelerate does not count them.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_machines: 1
num_processes: 1
gpu_ids: all
same_network: true
# No `mixed_precision`: the script takes bf16 where the hardware has it, else fp16 on a GPU and float32 on a CPU.
