package devmat

// #include <devmat/devmat.h>
import "C"

import "math"

// Device names the CPU or a GPU, and is compared with ==. The zero value is refused everywhere.
type Device uint32

// CPU is the processor.
func CPU() Device { return Device(C.devmat_cpu()) }

func gpuIndex(index int) C.int32_t {
	if index < 0 || index > math.MaxInt32 {
		return -1
	}
	return C.int32_t(index)
}

// GPU names a card, which need not exist until it is used.
func GPU(index int) Device { return Device(C.devmat_gpu(gpuIndex(index))) }

// TryGPU is that card if it works, or else the CPU.
func TryGPU(index int) Device { return Device(C.devmat_try_gpu(gpuIndex(index))) }

// NumGPUs counts the cards that may work.
func NumGPUs() int { return int(C.devmat_num_gpus()) }

// BestDevice is the working GPU with the most free memory, or the CPU if none has that many bytes free.
func BestDevice(bytes uint64) Device { return Device(C.devmat_best_device(C.size_t(bytes))) }

// TryAllGPUs lists the cards that work, or the CPU alone.
func TryAllGPUs() ([]Device, error) {
	return listDevices(func(devices *C.devmat_device, count *C.int32_t) C.devmat_status {
		return C.devmat_try_all_gpus(devices, *count, count)
	})
}

// ListDevices gives the CPU, then every working device of every platform.
func ListDevices() ([]Device, error) {
	return listDevices(func(devices *C.devmat_device, count *C.int32_t) C.devmat_status {
		return C.devmat_list_devices(devices, *count, count)
	})
}

func listDevices(list func(*C.devmat_device, *C.int32_t) C.devmat_status) ([]Device, error) {
	for count := C.int32_t(8); ; {
		devices := make([]Device, count)
		err := call(func(*scope) C.devmat_status {
			return list((*C.devmat_device)(first(devices)), &count)
		})
		if int(count) <= len(devices) {
			return devices[:count], err
		}
	}
}

// GPUDiagnosis says which GPUs were found, or why none was and what to do.
func GPUDiagnosis() (string, error) {
	return callForText(func(_ *scope, out **C.char) C.devmat_status { return C.devmat_gpu_diagnosis(out) })
}

// ParseDevice reads "cpu", "gpu:1", and other frameworks' spellings such as "cuda:1".
func ParseDevice(text string) (Device, error) {
	var device C.devmat_device
	err := call(func(s *scope) C.devmat_status { return C.devmat_device_parse(s.text(text), &device) })
	return Device(device), err
}

// SetNumThreads sets how many threads the CPU uses; 0 restores the default.
func SetNumThreads(count int) error {
	return call(func(*scope) C.devmat_status { return C.devmat_set_num_threads(narrow(count)) })
}

func (d Device) c() C.devmat_device { return C.devmat_device(d) }

// IsGPU reports whether the name is a card's.
func (d Device) IsGPU() bool { return C.devmat_device_index(d.c()) >= 0 }

func (d Device) String() string {
	text, err := callForText(func(_ *scope, out **C.char) C.devmat_status { return C.devmat_device_to_string(d.c(), out) })
	if err != nil {
		return "invalid device"
	}
	return text
}

// Int reads a property, counter or memory statistic, such as "free_memory" or "host_waits".
func (d Device) Int(key string) (int64, error) {
	var value C.int64_t
	err := call(func(s *scope) C.devmat_status { return C.devmat_device_get_int(d.c(), s.text(key), &value) })
	return int64(value), err
}

// Text reads any property as text, such as "name".
func (d Device) Text(key string) (string, error) {
	return callForText(func(s *scope, out **C.char) C.devmat_status {
		return C.devmat_device_get_text(d.c(), s.text(key), out)
	})
}

// Synchronize waits for all of the device's streams.
func (d Device) Synchronize() error {
	return call(func(*scope) C.devmat_status { return C.devmat_device_synchronize(d.c()) })
}

// SetMemoryLimit bounds the device's live plus cached bytes; 0 removes the limit.
func (d Device) SetMemoryLimit(bytes uint64) error {
	return call(func(*scope) C.devmat_status { return C.devmat_device_set_memory_limit(d.c(), C.size_t(bytes)) })
}

// EmptyCache gives the device's cached memory back to the system.
func (d Device) EmptyCache() error {
	return call(func(*scope) C.devmat_status { return C.devmat_device_empty_cache(d.c()) })
}
